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


@dataclass(eq=False)
class Thane:
    side: int
    max_hp: int
    hp: int
    armour: int = 2
    jarl: "Thane | None" = None
    charms: int = 0
    bleeding: int = 0
    blessed: int = 0


def two_walls_meet():
    def hew(attacker, target):
        bonus = 15 if attacker.blessed else 10 if attacker.jarl and attacker.jarl.hp else 0
        margin = 50 + bonus - d(100)
        if margin >= 40:
            target.hp = max(0, target.hp - d(6) - d(6))
            target.bleeding = 3
        elif margin >= 0 and d(100) > 25:
            target.hp = max(0, target.hp - max(0, d(8) + 1 - target.armour))

    sides = []
    for side, armour in enumerate([2, 3]):
        jarl = Thane(side, 16, 16)
        sides.append([*(Thane(side, 12, 12, armour, jarl) for _ in range(8)), jarl, Thane(side, 12, 12, charms=3)])
    everyone = sides[0] + sides[1]
    rounds = 0
    while all(any(each.hp for each in side) for side in sides):
        rounds += 1
        for thane in everyone:
            if thane.hp and (foe := next((each for each in sides[1 - thane.side] if each.hp), None)):
                hew(thane, foe)
        for side in sides:
            seer = side[-1]
            if seer.hp and seer.charms:
                seer.charms -= 1
                patient = min((each for each in side if each.hp), key=lambda each: each.hp)
                patient.hp = min(patient.max_hp, patient.hp + d(6))
                patient.bleeding, patient.blessed = 0, 2
        for thane in everyone:
            if thane.blessed:
                thane.blessed -= 1
            if thane.bleeding:
                thane.bleeding -= 1
                if thane.bleeding and thane.hp:
                    thane.hp -= 1
    return any(each.hp for each in sides[0]), sum(each.hp > 0 for each in everyone), rounds


@dataclass(eq=False)
class Gunhand:
    lawful: bool
    die: int
    toughness: int
    limit: int
    shells: int = 3
    wounds: int = 0
    rattled: bool = False


def exploding(sides):
    total = face = d(sides)
    while face == sides:
        face = d(sides)
        total += face
    return total


def noon():
    posse = [Gunhand(True, 8, 5, 2) for _ in range(8)]
    gang = [Gunhand(False, 6, 6, 1) for _ in range(12)]

    def shoot(shooter, foes):
        target = random.choice(foes)
        shooter.shells -= 1
        shot = max(exploding(shooter.die), exploding(6)) - shooter.wounds
        if shot < 5:
            return
        harm = sum(exploding(6) for _ in range(3 if shot >= 9 else 2))
        if harm >= target.toughness + 4 or (harm >= target.toughness and target.rattled):
            injury = d(6) + d(6)
            target.wounds += 2 if injury <= 4 else 1 if injury <= 9 else 0
            if target.wounds >= target.limit:
                foes.remove(target)
        if harm >= target.toughness:
            target.rattled = True

    turns = 0
    while True:
        for gunhand in sorted(posse + gang, key=lambda _: -d(12)):
            if gunhand.wounds >= gunhand.limit:
                continue
            turns += 1
            if gunhand.rattled and exploding(gunhand.die) >= 4:
                gunhand.rattled = False
            if not gunhand.shells:
                gunhand.shells = 3
            elif not gunhand.rattled:
                shoot(gunhand, gang if gunhand.lawful else posse)
            if not posse or not gang:
                return bool(posse), len(posse) + len(gang), turns


@dataclass(eq=False)
class Sailor:
    is_pirate: bool
    brawn: int
    mate: "Sailor | None" = None
    harm: int = 0
    fit: bool = True


def over_the_rail():
    captain, bosun = Sailor(True, 3), Sailor(False, 2)
    pirates = [captain, *(Sailor(True, 1, captain) for _ in range(9))]
    navy = [bosun, *(Sailor(False, 1, bosun) for _ in range(9))]
    everyone = pirates + navy

    def take_out(sailor):
        sailor.fit = False
        (pirates if sailor.is_pirate else navy).remove(sailor)

    def hurt(sailor, amount):
        sailor.harm = min(3, sailor.harm + amount)
        if sailor.harm == 3:
            take_out(sailor)
            if sailor.mate and sailor.mate.fit and d(6) + d(6) - sailor.mate.harm <= 5:
                take_out(sailor.mate)

    luck, rounds = 4, 0
    while pirates and navy:
        rounds += 1
        for sailor in everyone:
            foes = navy if sailor.is_pirate else pirates
            if not sailor.fit or not foes:
                continue
            foe = random.choice(foes)
            lead = d(6) + d(6) + sailor.brawn - d(6) - d(6) - foe.brawn
            if lead > 0:
                hurt(foe, 2 if lead >= 3 else 1)
            elif lead <= -4:
                if luck and len({d(6), d(6), d(6)}) < 3:
                    luck -= 1
                else:
                    hurt(sailor, 1)
    return bool(pirates), sum(each.harm for each in everyone), rounds


@dataclass(eq=False)
class Creature:
    hp: int
    agility: int
    potions: int = 1
    afraid: bool = False


def the_hunt():
    wyrm, hunters = Creature(260, 0), [Creature(18, 2) for _ in range(19)]
    order = sorted([wyrm, *hunters], key=lambda creature: -(d(20) + creature.agility))
    is_ready, turns = True, 0
    while True:
        for creature in order:
            if creature.hp <= 0:
                continue
            turns += 1
            if creature is wyrm:
                if is_ready or d(6) >= 5:
                    is_ready, flames = False, sum(d(6) for _ in range(6))
                    for victim in hunters[:6]:
                        saves = d(20) + victim.agility >= 15
                        victim.hp -= flames // 2 if saves else flames
                        victim.afraid |= not saves
                else:
                    for victim in hunters[:3]:
                        if d(20) + 8 >= 14:
                            victim.hp -= d(8) + d(8) + 4
                hunters = [each for each in hunters if each.hp > 0]
            elif creature.hp < 6 and creature.potions:
                creature.potions -= 1
                creature.hp += d(4) + d(4) + 2
            else:
                natural = min(d(20), d(20)) if creature.afraid else d(20)
                if natural + 5 >= 17:
                    wyrm.hp -= d(8) + (d(8) if natural == 20 else 0) + 2
            if creature.afraid and d(20) >= 12:
                creature.afraid = False
            if wyrm.hp <= 0 or not hunters:
                return wyrm.hp <= 0, len(hunters), turns
