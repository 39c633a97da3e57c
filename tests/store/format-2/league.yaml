name: Format 2
seed: 2
schedule: adaptive
budget: 96
final: {top: 3, repeats: 1}
rules: {max_rounds: 3}
submissions: bots
bots:
  - {name: Zoë, path: bots/placed.py, params: {place: -1, risk: 0.5, bold: true, book: "007"}, team: lab}
  - {name: Second, path: bots/placed.py, params: {place: 2}, team: lab}
  - {name: Third, path: bots/placed.py, params: {place: 3}}
