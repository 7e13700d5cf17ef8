// Written by `gates init`, which replaces it. Has gates-bridge judge each tool call.
import { spawn } from "node:child_process"

const COMMAND = "@COMMAND@"

function askBridge(payload) {
  return new Promise((resolve) => {
    const bridge = spawn("sh", ["-c", COMMAND], { stdio: ["pipe", "pipe", "ignore"] })
    const chunks = []
    bridge.stdout.on("data", (chunk) => chunks.push(chunk))
    bridge.on("error", () => resolve({}))
    bridge.on("close", () => {
      try {
        resolve(JSON.parse(Buffer.concat(chunks).toString()))
      } catch {
        resolve({}) // Silence: no objection, or no gates on this machine.
      }
    })
    bridge.stdin.on("error", () => {})
    bridge.stdin.end(JSON.stringify(payload))
  })
}

// Each session's model. `gates review` sends the code to the same provider.
const models = new Map()

export const Gates = async ({ directory }) => ({
  "chat.message": async ({ sessionID }, { message: { model } }) => {
    if (model) models.set(sessionID, `${model.providerID}/${model.modelID}`)
  },
  "shell.env": async ({ sessionID }, { env }) => {
    if (models.has(sessionID)) env.GATES_OPENCODE_MODEL = models.get(sessionID)
  },
  "tool.execute.before": async (input, output) => {
    const answer = await askBridge({ cwd: directory, input, output })
    if (answer.decision === "block") throw new Error(answer.reason)
  },
})
