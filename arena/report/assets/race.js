// The race to the target: the scores now, and a line for each seat up to the last round scored.
"use strict";

function drawRace(match, at) {
  const sheet = [[0, 0, 0], ...match.rounds.map((round) => round.scores)];
  const top = Math.max(CATALOGUE.target, ...sheet.flat());
  const bottom = Math.min(0, ...sheet.flat());
  const x = (round) => (100 * round) / match.rounds.length;
  const y = (score) => (100 * (top - score)) / (top - bottom);

  const line = (seat, rounds, kind) =>
    svg("polyline", {
      class: `series-${seat} ${kind}`,
      points: sheet.slice(0, rounds + 1).map((scores, round) => `${x(round)},${y(scores[seat])}`).join(" "),
    });
  const level = (score, kind) => html("span", { class: `level ${kind}`, style: `top: ${y(score)}%` }, `${score}`);
  const dot = (seat) =>
    html("span", { class: `dot series-${seat}`, style: `left: ${x(at.roundsScored)}%; top: ${y(at.scores[seat])}%` });

  byId("race").replaceChildren(
    level(CATALOGUE.target, "goal"),
    level(0, ""),
    svg(
      "svg",
      { viewBox: "0 0 100 100", preserveAspectRatio: "none" },
      SEATS.map((seat) => line(seat, match.rounds.length, "ahead")),
      SEATS.map((seat) => line(seat, at.roundsScored, "")),
    ),
    ...SEATS.map(dot),
  );
  byId("scores").replaceChildren(
    ...SEATS.map((seat) =>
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
