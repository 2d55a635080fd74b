# A game of Followers on the Battlefield: Vex's people hold a tomb door against a necromancer's dead.
# This file is the whole game: edit it whenever you like. With this file's name in place of GAME, try:
#   retinue do GAME Guards attack Target=Risen Distance=20
#   retinue do GAME Horrors attack Target=Sappers Distance=20
#   retinue do GAME Ravagers attack Target=Necromancer
#   retinue show GAME Vex
# Once any of Vex's minions have died, "Vex attrition-test" says who stays.
rules: minions
cast:
  Vex:
    kind: Master
    Followers: 3
    Wealth: 3
    Fellowship: 3
    Static Defense: 22
  Guards:
    kind: Trained Soldiers
    Master: Vex
  Ravagers:
    kind: Feral Barbarians
    Master: Vex
  Sappers:                   # a squad built by hand, from 6 points
    kind: Squad
    Master: Vex
    Physical: 2
    Mental: 2
    Attacks: Ranged
    Extra Damage: 1
    Specialty: Mental
  Necromancer:
    kind: Master
    Followers: 2
    Upkeep: Holdings
    Holdings: 2
    Static Defense: 20
  Risen:
    kind: Skeletons
    Master: Necromancer
  Horrors:
    kind: Blue Horrors
    Master: Necromancer
