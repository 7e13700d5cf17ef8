"""A scripted stand-in for OpenAI's Responses and Chat Completions, and for Gemini.

A script maps a key to a list of turns. A request takes the next turn of the first key
that occurs in its instructions or prompts, or else of "main". A turn is text, a tool
call, or {"status": 401}, which also answers every later request. In a turn,
"{top}" becomes the folder that a reviewer is told to read.
"""

import json
import re
import uuid

from tests.claude import mock

_NOT_TEXT = ("type", "role", "id", "call_id", "tool_call_id")


def _text(value):
    if isinstance(value, dict):
        value = [each for key, each in value.items() if key not in _NOT_TEXT]
    if isinstance(value, list):
        return "\n".join(filter(None, map(_text, value)))
    return value if isinstance(value, str) else ""


def _is_the_models(message):
    is_call = str(message.get("type")).endswith("_call")
    return is_call or message.get("role") in ("assistant", "model")


def _is_result(message):
    if message.get("role") == "tool" or "call_id" in message:
        return True
    return "functionResponse" in str(message.get("parts"))


def _new_id(prefix):
    return f"{prefix}_{uuid.uuid4().hex[:20]}"


def _responses(turn, request):
    if isinstance(turn, str):
        content = [{"type": "output_text", "text": turn, "annotations": []}]
        item = {"type": "message", "role": "assistant", "content": content}
    else:  # Codex's one tool is `exec`, whose JavaScript calls the others.
        code = f"text(await tools.{turn['tool']}({json.dumps(turn['input'])}))"
        item = {"type": "custom_tool_call", "name": "exec", "input": code}
        item["call_id"] = _new_id("call")
    item["id"] = _new_id("item")
    usage = {"input_tokens": 100, "output_tokens": 20, "total_tokens": 120}
    whole = {"id": _new_id("resp"), "model": request["model"], "usage": usage}
    events = [
        {"type": "response.created", "response": whole},
        {"type": "response.output_item.done", "output_index": 0, "item": item},
        {"type": "response.completed", "response": whole},
    ]
    return whole, events


def _chat(turn, request):
    message, reason = {"role": "assistant", "content": turn}, "stop"
    if not isinstance(turn, str):
        function = {"name": turn["tool"], "arguments": json.dumps(turn["input"])}
        call = {"index": 0, "id": _new_id("call"), "type": "function"}
        message |= {"content": "", "tool_calls": [call | {"function": function}]}
        reason = "tool_calls"
    head = {"id": _new_id("chatcmpl"), "created": 1, "model": request["model"]}
    usage = {"prompt_tokens": 100, "completion_tokens": 20, "total_tokens": 120}
    end = {"index": 0, "finish_reason": reason}
    whole = head | {"usage": usage, "choices": [end | {"message": message}]}
    chunk = head | {"object": "chat.completion.chunk"}
    events = [
        chunk | {"choices": [{"index": 0, "delta": message, "finish_reason": None}]},
        chunk | {"usage": usage, "choices": [end | {"delta": {}}]},
        "[DONE]",
    ]
    return whole | {"object": "chat.completion"}, events


def _gemini(turn, _request):
    part = {"text": turn}
    if not isinstance(turn, str):
        part = {"functionCall": {"name": turn["tool"], "args": turn["input"]}}
    content = {"role": "model", "parts": [part]}
    whole = {
        "candidates": [{"index": 0, "finishReason": "STOP", "content": content}],
        "usageMetadata": {"promptTokenCount": 100, "candidatesTokenCount": 20},
    }
    return whole, [whole]


_DIALECTS = {"/responses": _responses, "/completions": _chat, "ateContent": _gemini}


def _server_sent(event):
    if isinstance(event, str):
        return f"data: {event}\n\n"
    name = f"event: {event['type']}\n" if "type" in event else ""
    return f"{name}data: {json.dumps(event)}\n\n"


class Handler(mock.Handler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        path = self.path.split("?")[0]
        if path.endswith(":countTokens"):
            return self.send(200, '{"totalTokens": 100}')
        dialect = next((f for end, f in _DIALECTS.items() if path.endswith(end)), None)
        if dialect is None:
            return self.send(404, "{}")
        request = json.loads(body)
        turn = self.server.next_turn(path, request)
        if mock.is_error(turn):
            return self.send_failure(turn["status"])
        whole, events = dialect(turn, request)
        if not (request.get("stream") or "streamGenerate" in path):
            return self.send(200, json.dumps(whole))
        return self.send(200, "".join(map(_server_sent, events)), "text/event-stream")


class Mock(mock.Mock):
    handler = Handler

    def next_turn(self, path, request):
        self.requests.append(request)
        keys = ("input", "messages", "contents")
        messages = next(request[key] for key in keys if key in request)
        prompts = [m for m in messages if not _is_the_models(m) and not _is_result(m)]
        system = [request.get("instructions"), request.get("systemInstruction")]
        told = _text([system, prompts])
        has_tools = any(holder.get("tools") for holder in (request, *messages))
        if not has_tools:  # a request for a title, or a router's
            return self.side_reply
        key = next(
            (key for key in self.script if key != "main" and key in told), "main"
        )
        own = [i for i, message in enumerate(messages) if _is_the_models(message)]
        news = messages[own[-1] + 1 :] if own else messages
        shown = [
            {"type": "tool_result" if _is_result(m) else "text", "text": _text(m)}
            for m in news
        ]
        taken = len([step for step in self.steps if step["agent"] == key])
        model = request.get("model") or path
        self.steps.append({"agent": key, "model": model, "shown": shown, "told": told})
        turns = self.script.get(key, [])
        errors = [turn for turn in turns[: taken + 1] if mock.is_error(turn)]
        turn = [*errors, *turns[taken:], "(script ended)"][0]
        top = re.findall(r"The top of the project is (.+)", told) or [""]
        return json.loads(json.dumps(turn).replace("{top}", top[-1]))
