# A game of Leadership and the Entourage. This file is the whole game: edit it whenever you like.
# With this file's name in place of GAME, try:
#   retinue do GAME encounter-starts
#   retinue do GAME Ada take-cover
#   retinue do GAME Ada status-check --dice 6
#   retinue show GAME Ada
rules: leadership
cast:
  Ada:
    kind: Leader
    Level: 12
    Charisma: 18
    Leadership Score: 20     # delete this line to have it worked out from level, Charisma and reputation
    Assembled: yes
    Paladin: yes
    AC: 22
    Attack Bonus: 16
    Diplomacy: 15
  Bo:
    kind: Ally
    AC: 19
    Attack Bonus: 12
    Heal: 16
    Survival: 18
