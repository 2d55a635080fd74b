"""Each rule and known value of Leadership. The expected numbers come from the post, the feat and our rulings."""

import pytest
from helpers import game_of, value
from retinue.interpreter import Refused, RetinueError

BENEFITS = {
    "Negate Flanking": {},
    "Halve Damage": {"Damage": 9},
    "Take Cover": {},
    "Extra Attack of Opportunity": {},
    "Negate Attack of Opportunity": {},
    "Concentrate Attack": {},
}
FOLLOWERS = [5, 6, 8, 11, 16, 23, 28, 35, 40, 48, 61, 73, 91, 110, 133, 163]
COHORTS = [0, 1, 2, 3, 3, 4, 5, 5, 6, 7, 7, 8, 9, 10, 10, 11, 12, 12, 13, 14, 15, 15, 16, 17, 17]


def party(**fields):
    ada = {"kind": "Leader", "Level": 12, "Leadership Score": 20, "Assembled": "yes"}
    ada |= {name.replace("_", " "): each for name, each in fields.items()}
    return game_of("leadership", Ada=ada, Bo={"kind": "Ally", "Heal": 20, "Survival": 25})


def ada(game, *terms):
    return [value(game, "Ada", term) for term in terms]


def test_the_known_values():
    assert ada(
        party(), "Leadership Modifier", "Permanent LV", "Follower AC", "Followers", "Entourage Size", "Gold Needed"
    ) == [5, 7, 15, 61, 45, 50]
    low = party(Leadership_Score=9)
    assert ada(
        low, "Leadership Modifier", "Permanent LV", "Follower AC", "Healing Needed", "Supplies Needed", "Gold Needed"
    ) == [-1, 3, 9, 12, 1, 10]


@pytest.mark.parametrize(
    ("field", "followers", "cohort"),
    [
        ("Renowned", 2, 2),
        ("Fair", 1, 1),
        ("Special Power", 1, 1),
        ("Known Failure", -1, -1),
        ("Aloof", -1, -1),
        ("Cruel", -2, -2),
        ("Stronghold", 2, 0),
        ("Wandering", -1, 0),
        ("Caused Deaths", -1, 0),
        ("Familiar", 0, -2),
        ("Other Alignment", 0, -1),
    ],
)
def test_the_scores(field, followers, cohort):
    game = game_of("leadership", Ada={"kind": "Leader", "Level": 10, "Charisma": 15, field: "yes"})
    assert ada(game, "Leadership Score", "Cohort Score") == [12 + followers, 12 + cohort]
    game.set("Ada", {"Cohorts Lost": 2})
    assert ada(game, "Leadership Score", "Cohort Score") == [12 + followers, 8 + cohort]


@pytest.mark.parametrize("score", range(-1, 28))
def test_the_feats_table(score):
    game = party(Level=30, Leadership_Score=score, Cohort_Score=score)
    followers = 0 if score < 10 else FOLLOWERS[min(score, 25) - 10]
    assert ada(game, "Followers", "Cohort Level") == [followers, COHORTS[max(1, min(score, 25)) - 1]]
    assert value(game, "Ada", "Entourage Size") == (followers and max(5, followers * 3 // 4))


def test_the_feat_needs_level_seven_and_the_cohort_stays_two_behind():
    assert value(party(Level=7, Cohort_Score=25), "Ada", "Cohort Level") == 5
    with pytest.raises(RetinueError, match="needs level 7"):
        party().set("Ada", {"Level": 6})


def test_assembling():
    game = party(Assembled="no")
    terms = ("Attack Bonus", "AC", "CMB", "CMD", "Intimidate", "Diplomacy")
    assert ada(game, *terms) == [0, 10, 0, 10, 0, 0]
    with pytest.raises(Refused, match="more than 10 feet wide"):
        game.do("Ada", "assemble", {"Room": "no"})
    game.do("Ada", "assemble")
    assert ada(game, *terms) == [2, 12, 2, 12, 2, 0]
    game.do("Ada", "dismiss")
    assert ada(game, "Assembled", "AC") == [False, 10]
    with pytest.raises(Refused, match="Followers is 0"):
        party(Assembled="no", Leadership_Score=9).do("Ada", "assemble")


def test_dispersal_suspends_until_a_rally():
    game = party(LP=4, Diplomacy=3, Intimidate=7)
    game.do("Ada", "disperse")
    assert ada(game, "AC", "LP") == [10, 4]
    for action in ("take cover", "assemble"):
        with pytest.raises(Refused, match="Dispersed is yes"):
            game.do("Ada", action)
    assert game.do("Ada", "rally entourage", dice=[11]).results["takes"] == "a full-round action"
    assert ada(game, "AC") == [10]
    game.do("Ada", "rally entourage", {"Skill": "Intimidate"}, dice=[8])
    assert ada(game, "AC", "LP") == [12, 4]


@pytest.mark.parametrize("benefit", BENEFITS)
def test_each_benefit_costs_one_point_or_three_when_shared(benefit):
    game = party()
    outcome = game.do("Ada", benefit, BENEFITS[benefit])
    assert outcome.results["takes"] == ("a swift action" if benefit == "Concentrate Attack" else "an immediate action")
    assert ada(game, "LP", "LP Spent") == [6, 1]
    game.do("Ada", "share", {"Ally": "Bo", "Benefit": benefit, **BENEFITS[benefit]})
    assert ada(game, "LP", "LP Spent") == [3, 4]
    for broke in (party(LP=0), party(Current_LV=0), party(Assembled="no")):
        with pytest.raises(Refused):
            broke.do("Ada", benefit, BENEFITS[benefit])


def test_what_the_benefits_do():
    game = party(Current_LV=6)
    assert game.do("Ada", "halve damage", {"Damage": 9}).results["Damage Taken"] == 4
    assert game.do("Ada", "concentrate attack", dice=[1, 2, 3, 4, 5, 6]).results["Extra Damage"] == 21
    assert "Extra Damage" not in game.do("Ada", "concentrate attack", {"Hit": "no"}, dice=[]).results
    game.do("Ada", "take cover")
    game.do("Ada", "negate flanking")
    assert ada(game, "AC", "Reflex", "LP") == [16, 2, 1]
    assert set(game.show("Ada").effects) == {"Cover", "Unflanked"}
    game.wait("1 round")
    assert game.show("Ada").effects == {}


def test_helping_and_sharing():
    game = party()
    game.do("Ada", "help the party")
    for term, base in (("Attack Bonus", 0), ("CMB", 0), ("AC", 10), ("CMD", 10)):
        assert (value(game, "Ada", term), value(game, "Bo", term)) == (base + 4, base + 2)
    game.do("Ada", "share", {"Ally": "Bo", "Benefit": "Take Cover"})
    assert (value(game, "Ada", "AC"), value(game, "Bo", "AC"), value(game, "Ada", "LP")) == (14, 16, 2)
    with pytest.raises(Refused, match="costs 3 LP, but Ada has 2"):
        game.do("Ada", "share", {"Ally": "Bo", "Benefit": "Take Cover"})
    game.do(None, "encounter ends")
    assert value(game, "Bo", "AC") == 10
    for answers in ({"Ally": "Bo", "Adjacent": "no"}, {"Ally": "Ada"}):
        with pytest.raises(Refused):
            party().do("Ada", "share", {"Benefit": "Take Cover", **answers})


def test_the_events():
    game = party(LP=1, LP_Spent=6, Encounters_Today=2)
    game.do(None, "encounter starts")
    assert ada(game, "LP", "LP Spent", "Encounters Today") == [7, 0, 3]
    game.do("Ada", "share", {"Ally": "Bo", "Benefit": "Take Cover"})
    assert ada(game, "Status DC", "Trigger DC", "Last DC") == [18, 21, 15]
    game.do("Ada", "trigger check", {"Trigger": "Fear"}, dice=[20])
    game.do(None, "new day")
    assert ada(game, "Encounters Today", "Last DC") == [0, 21]
    game = party(Assembled="no")
    game.do(None, "encounter starts")
    assert ada(game, "Encounters Today") == [0]


@pytest.mark.parametrize(("total", "lost"), [(21, 0), (20, 1), (17, 1), (16, 2), (12, 2), (11, 3), (7, 3), (6, 7)])
def test_both_edges_of_every_band(total, lost):
    game = party(Encounters_Today=6, LP=1)
    game.do("Ada", "status check", dice=[total - 5])
    assert ada(game, "Current LV", "LP", "Last DC") == [7 - lost, min(1, 7 - lost), 21]
    for points in (7, 4):
        game = party(Encounters_Today=3, LP_Spent=3, LP=points)
        game.do("Ada", "trigger check", {"Trigger": "Full Attack"}, dice=[total - 5])
        assert ada(game, "Current LV", "LP", "Last DC") == [7 - lost, max(0, points - lost), 21]


def total_of(outcome):
    return [note.total for _, note in outcome.trace if hasattr(note, "total")][-1]


@pytest.mark.parametrize("action", ["status check", "make camp"])
@pytest.mark.parametrize(
    ("answers", "bonus"),
    [
        ({"Healing": 59, "Supplies": 4}, 0),
        ({"Healing": 60}, 10),
        ({"Supplies": 5}, 2),
        ({"Healing": 99, "Supplies": 9}, 12),
    ],
)
def test_healing_and_supplies(action, answers, bonus):
    assert total_of(party().do("Ada", action, answers, dice=[1])) == 6 + bonus


@pytest.mark.parametrize("trigger", ["Fear", "Area Attack", "Critical Hit", "Full Attack"])
@pytest.mark.parametrize("paladin", ["yes", "no"])
def test_paladins(trigger, paladin):
    outcome = party(Paladin=paladin).do("Ada", "trigger check", {"Trigger": trigger}, dice=[1])
    assert total_of(outcome) == (10 if (trigger, paladin) == ("Fear", "yes") else 6)


def test_naturals_are_plain_numbers():
    game = party(Encounters_Today=11)
    game.do("Ada", "status check", dice=[20])
    assert ada(game, "Current LV") == [6]
    game = party()
    game.do("Ada", "status check", {"Healing": 60}, dice=[1])
    assert ada(game, "Current LV") == [7]


def test_at_no_lv_only_recovery_works():
    game = party(Current_LV=0)
    assert ada(game, "AC", "LP") == [10, 0]
    for action, answers in (("status check", {}), ("trigger check", {"Trigger": "Fear"})):
        with pytest.raises(Refused, match="Current LV is 0"):
            game.do("Ada", action, answers, dice=[20])
    game.do("Ada", "make camp", dice=[10])
    assert ada(game, "Current LV") == [1]


def test_rests():
    game = party(LP=2)
    game.do("Ada", "short rest")
    assert ada(game, "LP") == [7]
    game = party(LP=2, Fatigued="yes")
    game.do(None, "encounter starts")
    for action, answers in (("short rest", {}), ("full rest", {"Provisions": "no"})):
        with pytest.raises(Refused):
            game.do("Ada", action, answers)
    assert ada(game, "LP") == [2]
    game.do("Ada", "full rest")
    assert ada(game, "LP", "Fatigued") == [7, False]


@pytest.mark.parametrize(("action", "hours"), [("make camp", []), ("rally deserters", [3])])
@pytest.mark.parametrize(("total", "gained"), [(17, 0), (18, 1), (22, 1), (23, 2), (25, 2)])
def test_recovering_against_the_last_dc(action, hours, total, gained):
    game = party(Current_LV=1, Last_DC=18)
    assert game.do("Ada", action, dice=[*hours, total - 5]).results["takes"] == ("3 hours" if hours else "8 hours")
    assert ada(game, "Current LV", "Last DC") == [1 + gained, 18]
    assert game.world.clock == 0


def test_a_friends_check_against_fifteen_plus_the_score():
    assert [total_of(party().do("Ada", "make camp", {"Healer": "Bo"}, dice=[face, 1])) for face in (14, 15)] == [6, 8]
    assert [
        total_of(party().do("Ada", "rally deserters", {"Tracker": "Bo"}, dice=[1, face, 1])) for face in (9, 10)
    ] == [6, 8]


@pytest.mark.parametrize(
    ("action", "skills", "rounds"),
    [
        ("make camp", "Survival Profession", 0),
        ("rally deserters", "Diplomacy Intimidate Profession Perform", 1),
        ("recruit", "Diplomacy Profession Perform", 5),
    ],
)
def test_skills_in_place_of_the_modifier(action, skills, rounds):
    for skill in ("Survival", "Diplomacy", "Intimidate", "Profession", "Perform"):
        game, dice = party(Assembled="no", Bard="yes", **{skill: 11}), [1, 1] if action == "rally deserters" else [1]
        if skill in skills:
            outcome = game.do("Ada", action, {"Skill": skill}, dice=dice)
            assert (total_of(outcome), outcome.results.get("Music Rounds")) == (
                12,
                rounds if skill == "Perform" else None,
            )
        else:
            with pytest.raises(RetinueError, match="cannot be"):
                game.do("Ada", action, {"Skill": skill}, dice=dice)
    with pytest.raises(Refused, match="bard"):
        party().do("Ada", "recruit", {"Skill": "Perform"})


def test_deserters_get_one_try_after_a_fight():
    game = party()
    game.do("Ada", "rally deserters")
    with pytest.raises(Refused):
        game.do("Ada", "rally deserters")
    game.do(None, "encounter starts")
    assert game.do("Ada", "rally deserters").faces


@pytest.mark.parametrize(("total", "after"), [(14, 1), (15, 2), (19, 2), (20, 3), (24, 3), (25, 7)])
def test_recruiting(total, after):
    game = party(Current_LV=1, Last_DC=30)
    game.do("Ada", "recruit", dice=[total - 5])
    assert ada(game, "Current LV", "Last DC") == [after, 30]


def test_recruiting_takes_gold_a_settlement_and_a_week():
    assert [total_of(party().do("Ada", "recruit", {"Gold": gold}, dice=[1])) for gold in (49, 50)] == [6, 8]
    game = party()
    with pytest.raises(Refused):
        game.do("Ada", "recruit", {"Settlement": "no"})
    game.do("Ada", "recruit")
    game.wait("6 days")
    with pytest.raises(Refused, match="1 day more"):
        game.do("Ada", "recruit")
    game.wait("1 day")
    assert game.do("Ada", "recruit").faces


def test_regrouping_once_for_each_level_gained():
    game = party(Current_LV=1)
    with pytest.raises(Refused):
        game.do("Ada", "regroup")
    game.set("Ada", {"Level": 13})
    game.do("Ada", "regroup")
    assert ada(game, "Current LV") == [7]
    with pytest.raises(Refused):
        game.do("Ada", "regroup")
