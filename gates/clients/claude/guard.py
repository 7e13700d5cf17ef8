from gates.clients.claude.calls import CALLS
from gates.clients.explaining import explain as explain

handle = CALLS.guard
