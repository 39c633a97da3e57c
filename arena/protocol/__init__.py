"""The bot protocol: messages generated from bot.proto, and the bytes that the referee sends."""

VERSION = 1
ADDRESS_VARIABLE = "ARENA_BOT_ADDRESS"
SERVICE = "manni.v1.BotService"
MAX_REPLY_BYTES = 1 << 20
