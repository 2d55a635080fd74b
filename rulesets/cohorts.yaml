# A game of Cohorts: two knaves and their spearmen hold a ford against raiders and an ogre.
# This file is the whole game: edit it whenever you like. With this file's name in place of GAME, try:
#   retinue do GAME Wren blend-in Cohort=Spearmen
#   retinue do GAME Wren sound-horn
#   retinue do GAME Spearmen attack Targets=Ogre,Chief
#   retinue do GAME Osric area-attack Targets=Raiders "Area Damage=1d4"
#   retinue do GAME Spearmen morale-check
rules: cohorts
cast:
  Osric:
    kind: Character
    Level: 5
    Knight Levels: 5
    CHA: 3
    AC: 15
    Max HP: 24
    Damage: 1d8
    Attack Bonus: 4
    STR: 4
    Banner: yes
  Wren:
    kind: Character
    Level: 3
    CHA: 1
    Authority: 1             # makes her CHA enough to command
    AC: 12
    Max HP: 13
    Damage: 1d6
    Attack Bonus: 2
    Horn: yes
  Spearmen:
    kind: Cohort
    Lawful: yes
    Commanders: [Osric, Wren]
    AC: 14
    Max HP: 6
    Damage: 1d8
    Attack Bonus: 1
    STR: 1
    Morale: 8
  Raiders:
    kind: Cohort
    Tag: carry fire
    AC: 12
    Max HP: 5
    Damage: 1d6
    Attack Bonus: 1
  Wolves:
    kind: Cohort
    AC: 12
    Max HP: 8
    Damage: 1d6
    Attack Bonus: 2
    Morale: 6
  Chief:
    kind: Unit
    Special: yes
    AC: 14
    Max HP: 14
    Damage: 1d10
    Attack Bonus: 3
  Ogre:
    kind: Unit
    AC: 14
    Max HP: 19
    Damage: 1d10 + 2
    Attack Bonus: 4
    STR: 5
    Morale: 10
