# How Arena builds and starts the bot: from this folder, without a shell.
# The heap must leave about 100 MB of the league's limits.memory to Java itself.
command: [java, -Xmx256m, -XX:+UseSerialGC, -XX:CICompilerCount=2, -XX:-UsePerfData, -cp, build, Server]
