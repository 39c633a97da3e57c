# A look within seconds: arena run configs/quick.yaml
# So few matches tell only large differences apart. league.yaml explains each key.

name: Quick look
seed: 2027
repeats: 2   # 4 trios x 2 groups x 6 seatings = 48 matches

bots:
  - sample:random
  - sample:lowest
  - sample:greedy
  - sample:counter
