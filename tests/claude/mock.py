"""A scripted stand-in for the Messages API.

A script maps a key to a list of turns. A request uses the first key that occurs in its
system prompt, or else "main". A turn is text, a tool call, a list of those (one
message, parallel calls), or {"status": 401}. The n-th assistant message of a
conversation is the n-th turn; past the end the mock says "(script ended)". In a turn,
"{{re:PATTERN}}" becomes group 1 of the last match in what that agent has been shown.
"""

import json
import re
import socket
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

PORT = 8099  # The network namespace is private, so it is free.
URL = f"http://127.0.0.1:{PORT}"


def is_error(turn):
    return isinstance(turn, dict) and "status" in turn


def call(tool, /, **tool_input):
    return {"tool": tool, "input": tool_input}


def bash(command, **extra):
    return call("Bash", command=command, description="Run a command", **extra)


def agent(subagent_type, prompt, **extra):
    return call(
        "Agent",
        subagent_type=subagent_type,
        prompt=prompt,
        description="Scripted task",
        **extra,
    )


def _blocks(content):
    return (
        [{"type": "text", "text": content}]
        if isinstance(content, str)
        else content or []
    )


def _text(content):
    return "\n".join(b.get("text") or _text(b.get("content")) for b in _blocks(content))


def _fill(value, seen):
    """Expand {{re:PATTERN}} in every string of a turn."""
    if isinstance(value, dict):
        return {k: _fill(v, seen) for k, v in value.items()}
    if isinstance(value, list):
        return [_fill(v, seen) for v in value]
    if isinstance(value, str):
        return re.sub(
            r"\{\{re:(.+?)\}\}",
            lambda m: (re.findall(m[1], seen) or ["NO-MATCH"])[-1],
            value,
        )
    return value


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def send(self, status, body, content_type="application/json"):
        data = body.encode()
        self.send_response(status)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def send_failure(self, status):
        error = {"code": status, "message": f"Scripted error {status}"}
        self.send(status, json.dumps({"error": error}))

    def do_GET(self):
        self.send(404, "{}")

    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        path = self.path.split("?")[0]
        if path == "/v1/messages/count_tokens":
            return self.send(200, '{"input_tokens": 10}')
        if path != "/v1/messages":
            return self.send(404, "{}")
        request = json.loads(body)
        content = self.server.answer(request | {"key": self.headers.get("x-api-key")})
        if is_error(content):
            return self.send_failure(content["status"])
        uses_tool = any(b["type"] == "tool_use" for b in content)
        message = {
            "id": f"msg_{uuid.uuid4().hex[:24]}",
            "type": "message",
            "role": "assistant",
            "model": request["model"],
            "content": content,
            "stop_sequence": None,
            "stop_reason": "tool_use" if uses_tool else "end_turn",
            "usage": {"input_tokens": 10, "output_tokens": 5},
        }
        if not request.get("stream"):
            return self.send(200, json.dumps(message))
        stream = "".join(
            f"event: {e['type']}\ndata: {json.dumps(e)}\n\n" for e in _events(message)
        )
        return self.send(200, stream, "text/event-stream")


def _events(message):
    yield {
        "type": "message_start",
        "message": {**message, "content": [], "stop_reason": None},
    }
    for index, block in enumerate(message["content"]):
        if block["type"] == "text":
            empty = {**block, "text": ""}
            delta = {"type": "text_delta", "text": block["text"]}
        else:
            empty = {**block, "input": {}}
            delta = {
                "type": "input_json_delta",
                "partial_json": json.dumps(block["input"]),
            }
        yield {"type": "content_block_start", "index": index, "content_block": empty}
        yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    yield {
        "type": "message_delta",
        "usage": {"output_tokens": 5},
        "delta": {"stop_reason": message["stop_reason"], "stop_sequence": None},
    }
    yield {"type": "message_stop"}


class Mock(ThreadingHTTPServer):
    handler = Handler

    def __init__(self, script, side_reply):
        super().__init__(("127.0.0.1", PORT), self.handler)
        self.script, self.side_reply = script, side_reply
        self.steps, self.requests = [], []

    def server_bind(self):  # the default looks the host name up in DNS
        self.socket.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        self.socket.bind(self.server_address)
        self.server_port = self.socket.getsockname()[1]

    def answer(self, request):
        """Record a request and return the content blocks of its reply."""
        self.requests.append(request)
        system, messages = _text(request.get("system")), request["messages"]
        key = next((k for k in self.script if k != "main" and k in system), None)
        if key is None and not request.get("tools"):
            return [{"type": "text", "text": self.side_reply}]
        key = key or "main"
        own = [i for i, m in enumerate(messages) if m["role"] == "assistant"]
        last = own[-1] if own else -1
        self.steps.append(
            {
                "agent": key,
                "turn": len(own),
                "model": request["model"],
                "tools": [t["name"] for t in request.get("tools", [])],
                "calls": [
                    {"tool": b["name"], "input": b["input"]}
                    for b in (_blocks(messages[last]["content"]) if own else [])
                    if b["type"] == "tool_use"
                ],
                "shown": [
                    {
                        "role": m["role"],
                        "type": b["type"],
                        "text": _text([b]),
                        "is_error": b.get("is_error", False),
                    }
                    for m in messages[last + 1 :]
                    for b in _blocks(m["content"])
                ],
            }
        )
        turns = self.script.get(key, [])
        turn = turns[len(own)] if len(own) < len(turns) else "(script ended)"
        if is_error(turn):
            return turn
        seen = "\n".join(
            _text(m["content"]) for m in messages if m["role"] != "assistant"
        )
        return [
            {"type": "text", "text": item}
            if isinstance(item, str)
            else {
                "type": "tool_use",
                "id": f"toolu_{uuid.uuid4().hex[:24]}",
                "name": item["tool"],
                "input": item["input"],
            }
            for item in _fill(turn if isinstance(turn, list) else [turn], seen)
        ]
