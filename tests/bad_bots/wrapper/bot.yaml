command: sh start.sh
