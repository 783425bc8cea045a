import pytest

from engine.pipeline.alerts.wishes import sought

STRANGER = "any animal that is not a hen"


@pytest.mark.parametrize(
    ("wish", "yes", "perhaps", "no"),
    [
        ("a fox", ["fox"], ["animal"], ["cat", "bird", "hen", "person"]),
        ("Foxes", ["fox"], ["animal"], ["dog"]),
        ("a fox, a cat or a badger.", ["fox", "cat", "badger"], ["animal"], ["dog"]),
        ("someone", ["person"], [], ["animal"]),
        ("a vehicle", ["car", "vehicle"], [], ["person"]),
        ("an otter", ["otter"], ["animal"], ["fox"]),
        (STRANGER, ["fox", "crow"], ["animal"], ["hen", "chicken", "bird", "person", "egg"]),
        ("Any animal that isn’t one of my hens", ["fox"], ["animal"], ["chicken"]),
        ("animals except hens and ducks", ["crow"], ["animal"], ["duck", "hen"]),
        ("anything but a hen", ["person", "fox", "car"], ["animal"], ["hen"]),
        ("an open door", ["Open door"], [], ["closed door", "fox"]),
        ("eggs", ["egg"], [], ["hen"]),
        ("a rooster", [], [], ["chicken", "hen"]),
        ("a child", [], [], ["person"]),
        ("a black and white cat", [], [], ["cat"]),
        ("a hen that is not moving", [], [], ["hen"]),
    ],
)
def test_what_a_detection_says_of_a_wish(wish, yes, perhaps, no):
    answers = {kind: sought(wish).in_detection(kind) for kind in [*yes, *perhaps, *no]}
    assert answers == dict.fromkeys(yes, "yes") | dict.fromkeys(perhaps, "perhaps") | dict.fromkeys(no, "no")


@pytest.mark.parametrize(
    ("wish", "text", "answer"),
    [
        ("a fox", "Two foxes cross the lawn.", "yes"),
        ("a fox", "No fox or other predator is visible.", "no"),
        ("a fox", "A hen pecks. The bird is brown.", "no"),
        ("a fox", "A fox statue stands by the gate.", "no"),
        ("a fox", "The yard is empty.", "no"),
        ("a fox", "A reddish canine with a bushy tail trots past.", "perhaps"),
        ("a fox", "A small animal crouches by the wire.", "perhaps"),
        ("a person", "A woman waters the beds.", "yes"),
        (STRANGER, "A rat runs between two hens.", "yes"),
        (STRANGER, "A sparrow sits on the feeder.", "yes"),
        (STRANGER, "Three hens rest. The birds are asleep. No other animals are in view.", "no"),
        (STRANGER, "A bird sits in the straw.", "perhaps"),
        ("a parcel", "Two parcels lie on the step.", "yes"),
        ("a parcel", "There is no parcel on the step.", "perhaps"),
        ("a parcel on the step", "A man carries a parcel. On the step is a cat.", "perhaps"),
        ("a car", "A caravan stands on a carpet.", "no"),
    ],
)
def test_what_a_description_says_of_a_wish(wish, text, answer):
    assert sought(wish).in_description(text) == answer
