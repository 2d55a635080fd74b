"""Each fight as someone would script it in plain Python, knowing that one fight only. Each gives its measures."""

import random
from dataclasses import dataclass


def d(sides):
    return random.randint(1, sides)


@dataclass
class Unit:
    hp: int
    ac: int
    bonus: int
    special: bool
    injuries: int = 0
    down: bool = False


def five_against_fifteen():
    def attack(attacker, target):
        if d(20) + attacker.bonus > target.ac:
            target.hp = max(0, target.hp - d(8))
            if target.hp == 0:
                if not target.special or d(6) + d(6) + target.injuries >= 7:
                    target.down = True
                target.injuries += 1

    party = [Unit(14, 14, 3, True) for _ in range(5)]
    mob = [Unit(5, 12, 1, False) for _ in range(15)]
    rounds = 0
    while party and mob:
        rounds += 1
        for hero in party:
            if mob:
                attack(hero, mob[0])
                if mob[0].down:
                    mob.pop(0)
        for mook in mob:
            if party:
                target = max(party, key=lambda hero: hero.hp)
                attack(mook, target)
                if target.down:
                    party.remove(target)
    return bool(party), len(party), rounds


@dataclass(eq=False)
class Fighter:
    is_raider: bool
    hp: int
    ac: int
    weapon: int
    wits: int
    shaken: bool = False
    exposed: bool = False
    has_countered: bool = False


def ten_a_side():
    raiders = [Fighter(True, 12, 12, 8, 1) for _ in range(10)]
    guards = [Fighter(False, 14, 14, 6, 0) for _ in range(10)]

    def hurt(fighter, amount):
        wounds = min(amount, fighter.hp)
        fighter.hp -= wounds
        if wounds >= 6:
            fighter.shaken = True
        if fighter.hp == 0:
            (raiders if fighter.is_raider else guards).remove(fighter)

    def strike(attacker, target):
        natural = d(20)
        if attacker.is_raider and not attacker.shaken:
            natural = max(natural, d(20))
        elif attacker.shaken and not attacker.is_raider:
            natural = min(natural, d(20))
        if natural == 20:
            hurt(target, d(attacker.weapon) + d(attacker.weapon) + 1)
        elif natural + 3 >= target.ac - 2 * target.exposed:
            hurt(target, d(attacker.weapon) + 1)
        elif not target.is_raider and not target.has_countered:
            target.has_countered = True
            hurt(attacker, d(4))

    order = sorted(raiders + guards, key=lambda fighter: -(d(20) + fighter.wits))
    turns = 0
    while True:
        for fighter in order:
            if fighter.hp == 0:
                continue
            turns += 1
            fighter.exposed = fighter.has_countered = False
            strike(fighter, guards[0] if fighter.is_raider else raiders[0])
            fighter.shaken = False
            fighter.exposed = fighter.is_raider
            if not raiders or not guards:
                return bool(raiders), len(raiders) + len(guards), turns


@dataclass(eq=False)
class Warrior:
    attack: int
    armour: int
    toughness: int
    wounds: int = 0


def the_barrow_opens():
    def fight(attacker, foe, foes):
        dice, hits = max(1, attacker.attack - attacker.wounds), 0
        while dice:
            face = d(6)
            hits += face >= 5
            dice -= face != 6
        saves = sum(d(6) == 6 for _ in range(foe.armour))
        foe.wounds += max(0, hits - saves)
        if foe.wounds >= foe.toughness:
            foes.remove(foe)

    soldiers = [Warrior(4, 2, 4) for _ in range(8)]
    skeletons = [Warrior(3, 1, 2) for _ in range(12)]
    rounds = 0
    while soldiers and skeletons:
        rounds += 1
        for soldier in soldiers:
            if skeletons:
                fight(soldier, skeletons[0], skeletons)
        for skeleton in skeletons:
            if soldiers:
                fight(skeleton, random.choice(soldiers), soldiers)
        if len(soldiers) < 6:
            soldiers = [each for each in soldiers if sum(sorted(d(6) for _ in range(3))[:2]) <= 8 - each.wounds]
        if skeletons and d(6) >= 3:
            skeletons += [Warrior(3, 1, 2) for _ in range(2)]
    return bool(soldiers), len(soldiers) + len(skeletons), rounds
