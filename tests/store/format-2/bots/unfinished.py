raise SystemExit("not finished yet")
