// Draws the card table at one position. `viewer` is a seat, or null to show every hand.
"use strict";

const PLACES = ["south", "west", "east"]; // clockwise, the way that play goes

function drawFelt(match, at, viewer) {
  const placeOf = (seat) => PLACES[(seat - (viewer ?? 0) + 3) % 3];
  const { trump, plays } = at.record;
  const trickStart = Math.max(0, Math.ceil(at.card / 3) - 1) * 3;
  const trick = plays
    .slice(trickStart, at.card)
    .map(({ seat }, index) => html("div", { class: placeOf(seat) }, playedCard(at.record, trickStart + index, at.card % 3 === 0)));
  const seesAside = viewer === null || viewer === at.taker;

  redraw(
    byId("felt"),
    ...SEATS.map((seat) =>
      html(
        "div",
        { class: `seat ${placeOf(seat)}`, "data-seat": seat },
        namePlate(match, at, seat),
        handOf(at.hands[seat], trump, viewer === null || viewer === seat),
      ),
    ),
    html("div", { class: "trick", role: "group", "aria-label": "The trick" }, trick),
    html(
      "div",
      { class: "aside" },
      html("span", { class: "label" }, at.taker === null ? "The manni" : "Swapped away"),
      handOf(at.aside, trump, seesAside),
    ),
    html(
      "div",
      { class: "trump-sign" },
      html("span", { class: "label" }, "Trump"),
      html("span", { class: `disc suit-${trump}`, "aria-hidden": true }, SUITS[trump].sign),
      html("span", { id: "trump" }, SUITS[trump].name),
    ),
  );
}

function namePlate(match, at, seat) {
  const tag = (text, kind = "") => html("span", { class: `tag ${kind}` }, text);
  return html(
    "div",
    { class: "plate" },
    html("span", { class: `dot series-${seat}` }),
    botLink(match.bots[seat]),
    tag(counted(at.tricks[seat], "trick"), "count"),
    seat === at.record.dealer && tag("dealer"),
    seat === at.taker && tag("manni", "gold"),
    at.forfeits.includes(seat) && tag("forfeited", "bad"),
  );
}

function narration(match, at) {
  const { dealer, trump, asked, plays, winners, taker } = at.record;
  const name = (seat) => match.bots[seat].name;
  if (!at.exchange) return `${name(dealer)} deals, and ${SUITS[trump].name} are trump.`;
  if (!at.card) {
    const seat = asked[at.exchange - 1];
    if (at.fault || at.forfeits.includes(seat)) return `The referee keeps the hand for ${name(seat)}.`;
    return `${name(seat)} ${seat === taker ? "takes the manni" : "keeps its hand"}.`;
  }
  const { seat, card } = plays[at.card - 1];
  const action = `${at.card % 3 === 1 ? "leads" : "plays"} the ${cardName(card)}`;
  const forBot = at.fault || at.forfeits.includes(seat);
  return [
    forBot ? `The referee ${action} for ${name(seat)}.` : `${name(seat)} ${action}.`,
    at.card % 3 === 0 && `${name(winners[at.card / 3 - 1])} takes the trick.`,
    at.isOver && match.outcome,
  ]
    .filter(Boolean)
    .join(" ");
}
