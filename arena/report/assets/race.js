// The race to the target: the scores now, and a line for each seat up to the last round scored.
"use strict";

// Only with all hands shown does it also draw, faintly, the rounds to come.
function drawRace(match, at, viewer) {
  const known = viewer === null ? match.rounds : match.rounds.slice(0, at.roundsScored);
  const sheet = [[0, 0, 0], ...known.map((round) => round.scores)];
  const top = Math.max(CATALOGUE.target, ...sheet.flat());
  const bottom = Math.min(0, ...sheet.flat());
  const x = (round) => (100 * round) / (viewer === null ? known.length : Math.max(known.length, 10));
  const y = (score) => (100 * (top - score)) / (top - bottom);

  const line = (seat, rounds, kind) =>
    svg("polyline", {
      class: `series-${seat} ${kind}`,
      points: sheet.slice(0, rounds + 1).map((scores, round) => `${x(round)},${y(scores[seat])}`).join(" "),
    });
  const level = (score, kind) => [
    svg("line", { class: kind, x2: "100%", y1: `${y(score)}%`, y2: `${y(score)}%` }),
    svg("text", { x: -6, y: `${y(score)}%` }, `${score}`),
  ];
  const dot = (seat) =>
    svg("circle", { class: `series-${seat}`, r: 5, cx: `${x(at.roundsScored)}%`, cy: `${y(at.scores[seat])}%` });

  redraw(
    byId("race"),
    level(CATALOGUE.target, "goal"),
    level(0, ""),
    svg(
      "svg",
      { viewBox: "0 0 100 100", preserveAspectRatio: "none" },
      viewer === null && SEATS.map((seat) => line(seat, known.length, "ahead")),
      SEATS.map((seat) => line(seat, at.roundsScored, "")),
    ),
    SEATS.map(dot),
  );
  redraw(
    byId("scores"),
    SEATS.map((seat) =>
      html(
        "li",
        {},
        html("span", { class: `dot series-${seat}` }),
        botLink(match.bots[seat]),
        at.isOver && match.winners.includes(seat) && html("span", { class: "tag gold" }, "winner"),
        html("b", { "data-score": at.scores[seat] }, signed(at.scores[seat])),
      ),
    ),
  );
}
