from gates.clients.calls import Answer as Answer
from gates.clients.calls import ask as ask
from gates.clients.client import Payload as Payload
