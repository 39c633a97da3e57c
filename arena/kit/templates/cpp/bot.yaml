# How Arena starts the bot: from this folder, without a shell. Run "make" first.
command: [./bot]
