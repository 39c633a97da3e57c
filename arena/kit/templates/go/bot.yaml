# How Arena builds and starts the bot: from this folder, without a shell.
command: [./bot]
