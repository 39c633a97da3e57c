# Leaves a child behind, and runs the bot as another.
sleep 120 &
python inner.py
