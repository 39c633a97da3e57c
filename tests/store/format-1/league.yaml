name: Format 1
seed: 1
repeats: 2
rules: {max_rounds: 4}
submissions: bots
bots:
  - {name: Zoë, path: bots/low.py}
