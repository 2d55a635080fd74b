"""The terms that a generated ruleset may define. Each is defined only if something names it.

A term's formulas use only the terms before it, so nothing is circular. Templates are as in productions.py.
"""

from typing import NamedTuple


class Term(NamedTuple):
    """`home` is the kind that it is written under, if any. `sees` names a later term, to use all those before that.

    `values` are what a member may start with. A Captain may have its own version of a term that is `replaceable`.
    """

    templates: dict[str, float]
    home: str = ""
    sees: str = ""
    values: tuple[str, ...] = ()
    replaceable: bool = False


def field(templates, *values, replaceable=False):
    return Term(templates, "Fighter", values=values, replaceable=replaceable)


def effect(name):
    head = f"effect {name} on Fighter:\n"
    templates = {head + "  <modifier>": 5, head + "  <modifier>\n  <standing>": 2, head + "  > It shows.": 1}
    return Term(templates, sees="Rest")


def whole_game(templates):
    return Term(templates, "every game")


def watcher():
    templates = {
        "<trigger> for Fighter:\n  <steps>": 3,
        "<movement> by Wounds for Fighter:\n  <steps Wounds>": 4,
        "<movement> for Fighter: <change>": 1,
        "<movement> for Captain: <change>": 0.5,
    }
    return Term(templates)


GEAR = """table Gear:
  | Gear | Price | Weight |
  |---|---|---|
  | Torch | <figure> sp | 1 |
  | Rope | 1 gp | <figure> |
  | Lamp | 1 gp 1 sp | 2 |<Money>"""
TURN_EVENTS = "\n  each turn from Upkeep until Cleanup"
TURN_RULES = "\n  > Take turns.<ranking><following><skipping>"

TERMS = {
    "Mood": Term({"scale Mood: Calm, Wary, Angry": 1}),
    "Morale": Term({"bonus type Morale": 1}),
    "Dawn": Term({"event Dawn every day": 3, "event Dawn every 2 days": 1}),
    "Bell": Term({"event Bell": 1, "event Bell passes <span>": 2}),
    "Struck": Term({"event Struck:\n  ask Attacker: Fighter\n  ask Force: number = <figure>": 1}),
    **{name: Term({f"event {name}": 1}) for name in ("Opening", "Closing", "Upkeep", "Cleanup")},
    "Order": Term(
        {
            "turn order for Fighter:\n  from Opening until Closing" + TURN_EVENTS + TURN_RULES: 6,
            "turn order for Fighter:\n  from Opening\n  each turn until Cleanup<Closing><Upkeep>" + TURN_RULES: 1,
            "turn order for Fighter:<Opening><Closing>" + TURN_EVENTS + TURN_RULES: 1,
        },
        sees="Rest",
    ),
    "Money": Term({"units Money: 1 gp = 4 sp": 3, "units Money: 1 gp = 2 ep = 10 sp": 1}),
    "Gear": Term({GEAR: 1}),
    "Die": Term({"scale Die: d2, d3, d4": 2, "scale Die: d2, 2d2": 1}),
    "Captain": Term({"kind Captain extends Fighter": 1}),
    "Cover": effect("Cover"),
    "Dazed": effect("Dazed"),
    "Prone": effect("Prone"),
    "Stunned": Term(
        {
            "effect Stunned on Fighter:\n  forbids <forbidden><when>": 2,
            "effect Stunned on Fighter:\n  gives <given>\n  <holding>": 2,
        },
        sees="Drain",
    ),
    "Scared": Term(
        {
            "effect Scared on Fighter:\n  Degree: number from 0 = <figure>\n  -Degree to Armour\n"
            "  on Bell: lose 1 Degree\n  as soon as Degree is 0: end Scared": 2,
            "effect Scared on Fighter:\n  Degree: number = <figure>\n  <holding Degree>": 2,
            "effect Scared on Fighter:\n  Degree: pool up to 2\n  when Degree falls: <change Degree>": 1,
            "effect Scared on Fighter:\n  Degree: number = 1\n  on Bell:\n"
            "    if source is given: gain Degree to source's Level": 2,
            "effect Scared on Fighter:\n  Degree: number = 1\n  +source's Level to Armour when source is given": 1,
        },
        sees="Drain",
    ),
    "Tough": Term(
        {"trait Tough for Fighter:\n  > It lasts.\n  Charges: <charges>\n  <holding>": 1},
        sees="Drain",
        values=("yes",),
    ),
    "Bar": Term({"Bar is <figure>": 3, "Bar is <figure> + <figure>": 1, "quietly Bar is <figure>": 1}),
    "Luck": Term(
        {
            "table Luck:\n  1 or less: <figure>\n  2 or more: <figure>": 3,
            "table Luck by Score:\n  > Some scores have no row.\n  -1 to 1: <figure>\n  2: Bar\n  3: <figure>": 1,
        }
    ),
    "Ranks": Term(
        {"table Ranks<Mood>:\n  ours\n  columns Pay, Dues\n  Calm: <figure>, 1\n  Wary or more: <figure>, 2": 1}
    ),
    "Omen": Term(
        {
            'table Omen by d2:\n  columns Boon, Sign\n  1 or less: <figure>, "Crows"\n  2 or more: <figure>, none': 1,
            'table Omen by d2:\n  columns Boon, Sign\n  1 or less: d2, "Crows"\n  2 or more: <figure>, "Doves"': 1,
            "table Omen by d2:\n  gm note: > Fudge it.\n  columns Boon\n  1 or less: 1\n  2 or more: 0": 1,
            "table Omen by d3:\n  columns Boon, Sign\n  1 to 2: <figure>, Crows\n  3: d2 + 1, Doves": 1,
        }
    ),
    "Creditor": Term({"table Creditor:\n  - a lender\n  - the temple": 1}),
    "Quirk": Term(
        {
            "table Quirk:\n  - Drinks\n  - Owes {d2 * 10} to {Creditor}": 2,
            "table Quirk:\n  - Drinks\n  - Sings {<figure>} songs\n  - Very {Quirk}": 2,
            "table Quirk:\n  - Drinks\n  - Sings\n  - {2 different rolls on Quirk}": 1,
            "table Quirk:\n  | d3 | Quirk |\n  |--|--|\n  | 1-2 | Drinks |\n  | 3 | Has {d2} dogs |": 1,
        }
    ),
    "Prize": Term(
        {
            "table Prize:\n  | d3 | Coins |\n  |--|--|\n  | 1 or less | <figure> |\n  | 2-3 | d2 |\n  | 4+ | 3 |": 1,
            "table Prize by 2d2:\n  2 or less: <figure>\n  3 or more: d2 + <figure>": 1,
        }
    ),
    "Portent": Term({'table Portent by d66:\n  11 to 26: "Crows"\n  31 to 66: "Doves"': 1}),
    "Green": Term({"table Green by d3:\n  columns Hit, Edge\n  1: <figure>, 0\n  2 to 3: <figure>, 1": 1}),
    "Purple": Term({"table Purple by d2:\n  columns Hit, Edge\n  1: -1, 1\n  2: d2, 0": 1}),
    "Threat": whole_game({"Threat: number = <figure>": 2, "Threat: number from 0 to 3 = <figure>": 1}),
    "Supply": whole_game({"Supply: pool up to 3": 1, "Supply: pool up to 2 + Threat": 1}),
    "Champion": whole_game({"Champion: optional Fighter": 1}),
    "Deck": whole_game({"Deck: bag of Gear = 2 Torch and Rope": 2, "Deck: list of Gear = Torch and Rope": 1}),
    "Volley": Term({"dice Volley[Archers] is (Archers)d2": 1, "dice Volley[Archers] is d2 + Archers": 1}),
    "Brave": field(
        {
            "Brave: yes or no = <truth>": 6,
            'Brave: yes or no = <truth>\n  means "spirits are high" otherwise "spirits are low"': 1,
        },
        "yes",
        "no",
    ),
    "Temper": field({"Temper: Mood = Calm": 1, "Temper: Mood = Wary": 1}, "Calm", "Wary", "Angry"),
    "Turn": field({"Turn: <number = 0|yes or no = no>\nActed: yes or no = no": 1}),
    "Friend": field({"Friend: optional Fighter": 1}, "Bo"),
    "Pals": field({"Pals: list of Fighter": 1}, "Bo"),
    "Moods": field({"Moods: list of Mood": 1}, "Wary"),
    "Motto": field({'Motto: text = "Hold"': 1, "Motto: optional text": 1, "Motto: optional one of Hold, Onward": 1}),
    "Habit": field({'Habit: text = "Plain"': 1}),
    "Pack": field({"Pack: bag of Gear = 2 Torch and <figure> Rope": 3, "Pack: bag of Gear": 1}, "Rope", "Lamp"),
    "Purse": field({"Purse: Money = 1 gp": 2, "Purse: Money from 0 to 3 gp = <figure> sp": 1}, "2 sp", "2 gp"),
    "Weapon": field({"Weapon: Die = d2": 1}, "d2"),
    "Grit": field({"Grit: optional number": 1}, "1", "2"),
    "Days": field({"quietly Days: number = <figure>": 1}, "1", "2"),
    "Breath": field({"Breath: pool up to 2": 1}),
    "Level": field({"Level: number = <figure><detail>": 3, "Level: number from 0 = <figure>": 1}, "0", "1", "2", "3"),
    "Wolf": Term({"preset Wolf is a Fighter:\n  Level = <figure>": 2, "kind Wolf extends Fighter:\n  > It bites.": 1}),
    "Doom": whole_game({"Doom is Threat + <figure>": 1, "Doom is total Level among every Fighter": 1}),
    "Might": field(
        {"Might: number from 0 to 3 = <figure><detail>": 3, "Might: number from -1 to Level + 3 = <figure>": 0.5},
        "0",
        "1",
        "2",
        replaceable=True,
    ),
    "Blow": field({"Blow: dice = d2": 2, "Blow: dice = d2 + <figure>": 1}, "1d3", replaceable=True),
    "Armour": field({"Armour: number = <figure>": 2, "Armour: number = <number>": 1}, "1", "2", replaceable=True),
    "Reach": field({"quietly Reach is <figure><~number>": 1, "quietly Reach is <number>": 2}, replaceable=True),
    "Guard": field(
        {
            "Guard is <number><detail>": 8,
            "Guard is:\n  <number> if <condition>\n  otherwise <number>": 2,
            'Guard is <number> worded "How well you stand."': 0.5,
            'Guard is <number>\n  worded "How well you stand."': 0.5,
        },
        replaceable=True,
    ),
    "Lead": field({"<quietly>Lead[Size, Foe: Fighter] is Size + <number Size Foe>": 1}),
    "HP": field(
        {"HP: pool up to 4": 2, "HP: pool up to 2 + <number>": 3, "HP: pool up to 3 + <number> = <figure>": 1}, "1", "2"
    ),
    "Mana": field({"Mana: pool up to 3<detail>": 3, "Mana: pool up to 3 = <figure>": 1}, "1", "2"),
    "Standing": Term(
        {
            "<standing>": 6,
            "<standing>\n<standing>": 2,
            'require <condition> else "That will not do."': 0.3,
            'warn "That is odd." if <condition>': 0.3,
        },
        "every Fighter",
    ),
    "Shielded": Term({"effect Shielded on Fighter:\n  +2 to Armour": 1}),
    "Inspired": Term({"effect Inspired on Fighter:\n  <roll_bonus> to Attack<terms><~number>": 1}),
    "Attack Modifiers": Term({"": 1, "<attack_modifier>": 3}, "every Fighter"),
    "Edges": Term(
        {
            "every Fighter:\n  <edge> on Attack<when>": 2,
            "effect Helped on Fighter:\n  <edge> on Attack\nevery Fighter:\n  <edge> on Pals' Attack": 2,
            "trait Keen for Fighter:\n  <edge> on Attack<when>\n  <roll_bonus> to Attack": 2,
        }
    ),
    "Shove": Term({"action Shove for Fighter:\n  <change>": 1}),
    "Lash": Term(
        {
            "trait Keen Eyed for Fighter:\n  action Lash:\n    <change>": 1,
            "effect Raging on Fighter:\n  forbids every action<when>\n  action Lash:\n    <change>": 1,
        }
    ),
    "Rest": Term(
        {"procedure Rest for Fighter:\n  <steps>": 2, "quietly procedure Rest for Fighter:\n  <steps>": 1},
        replaceable=True,
    ),
    "Drain": Term(
        {
            "quietly procedure Drain for Fighter:\n  ask Amount: number = 1\n  lose Amount from <place>": 3,
            "quietly procedure Drain for Fighter:\n  ask Amount: number = 1\n  lose Amount + 1 from HP<~number>": 1,
            "quietly procedure Drain for Fighter:\n  ask Amount: number = 1\n"
            "  <steps Amount>\n  lose Amount from HP": 1,
        }
    ),
    "Hurt": Term(
        {
            "<quietly>procedure Hurt for Fighter:\n  ask Amount: number = <figure>\n  Toll is <figure>\n"
            "  lose Amount + Toll from <place>\n  report Dealt is <number Amount>": 1,
        },
        replaceable=True,
    ),
    "Struck Handler": Term(
        {
            "on Struck for Fighter:\n  <steps Attacker Force>": 2,
            "on Struck for Fighter:\n  lose Force from HP\n  try Jab with Foe = Attacker": 1,
            "every Fighter:\n  on Struck: do Struck with Attacker = this Fighter\non Struck for Captain: <change>": 1,
        }
    ),
    "Jab": Term(
        {
            "action Jab for Fighter:\n  ask Foe: Fighter\n  <jabbing Foe>\n"
            "  do Struck for Foe with Attacker = this Fighter<Struck Handler>": 1
        }
    ),
    "Vengeful": Term({"trait Vengeful for Fighter:\n  on Struck:\n    <steps Attacker Force>": 1}, values=("yes",)),
    "Watcher": watcher(),
    "Second Watcher": watcher(),
    "Turn Handler": Term(
        {
            "on Upkeep for Fighter:\n  <steps>": 3,
            "on Cleanup for Fighter:\n  <steps>": 2,
            "on Opening for Fighter: <change>\non Upkeep for Fighter: <change>": 1,
        }
    ),
    "Pass": Term({"action Pass for Fighter:\n  next turn": 1}),
    "Game Rule": whole_game(
        {
            "as soon as Threat is <order><figure>: lose 1 Supply": 1,
            "when Threat rises by Wounds: lose Wounds from Supply": 1,
            "when Doom falls: create a Wolf": 1,
            "on Bell: gain d2 Threat": 1,
            "+<figure> to Threat when Champion is given": 0.5,
            "+Threat to every Fighter's Armour": 1,
        }
    ),
    "Bell Handler": Term({"on Bell for Fighter:\n  <steps>": 4, "on Bell for Captain:\n  <steps>": 1}),
    "Dawn Handler": Term({"on Dawn for Fighter:\n  <steps>": 1}),
    "Drill": Term({"procedure Drill for Fighter:\n  Cost is <figure>\n  <use>\n  if Brave:\n    <change>": 1}),
    "Act": Term(
        {
            "action Act for Fighter:\n  <openings><steps>": 20,
            "action Act extends Drill:\n  <steps Cost>": 1,
            "action Act extends Drill:\n  replace Cost is <amount Drill>\n  <steps Cost>": 1,
            "action Act extends Drill:\n  remove if Brave\n  <steps Cost>": 0.3,
            "action Act extends Drill:\n  change if Brave:\n    <change Cost>": 0.3,
        }
    ),
}
