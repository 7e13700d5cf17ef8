from gates.clients.claude.agents.files import as_text as as_text
from gates.clients.subagents import differs_on_disk as differs_on_disk
