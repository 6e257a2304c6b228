import yaml

from framebench.files.cards import card, merge_card, plain

OLD = card({"tags": ["a"], "configs": ["old"]}, "# Title\n\nTen frames.\n\nThe end.")
NEW = card({"tags": ["a"], "configs": ["new"]}, "# Title\n\nFive frames.\n\nThe end.")


def test_an_untouched_card_is_simply_replaced():
    assert merge_card(NEW, OLD) == NEW


def test_what_an_owner_adds_anywhere_survives_once():
    edited = (
        OLD.replace("tags:", "license: cc0-1.0\ntags:")
        .replace("<!-- framebench: generated", "Above.\n\n<!-- framebench: generated")
        .replace("Ten frames.", "Ten frames.\n\nBetween.")
    ) + "\n## Citation\n\nBelow.\n"
    merged = merge_card(NEW, edited.replace("\n", "\r\n"))
    assert [merged.count(text) for text in ("Above.", "Between.", "Below.")] == [1, 1, 1]
    assert "Ten frames." not in merged
    metadata = yaml.safe_load(merged.split("---")[1])
    assert metadata == {"license": "cc0-1.0", "tags": ["a"], "configs": ["new"]}
    assert merge_card(merged, merged) == merged
    assert merge_card(NEW, merged) == merged


def test_a_card_written_wholly_by_hand_is_kept():
    merged = merge_card(NEW, "---\n: [broken\n---\nMy words.")
    assert "My words." in merged
    assert "[broken" in merged
    assert "Five frames." in merged


def test_text_cannot_become_markup():
    assert plain("<b>a|b</b>\n[x](y)") == r"\<b\>a\|b\</b\> \[x\](y)"


def test_text_added_in_two_places_is_kept_once_as_both_grow():
    on_hub = merge_card(NEW, OLD + "\nFirst.\n") + "\nOn the Hub.\n"
    merged = merge_card(NEW, OLD + "\nFirst.\n\nSecond.\n", on_hub)
    assert [merged.count(text) for text in ("First.", "Second.", "On the Hub.")] == [1, 1, 1]


def test_an_owners_name_and_configurations_are_kept():
    theirs = [{"config_name": "qa"}, {"config_name": "notes"}]
    old = card({"pretty_name": "framebench hard set", "configs": theirs}, "Old.")
    new = card(
        {"pretty_name": "framebench frames: pong", "configs": [{"config_name": "frames"}]}, ""
    )
    assert yaml.safe_load(merge_card(new, old, old).split("---")[1]) == {
        "pretty_name": "framebench hard set",
        "configs": [{"config_name": "frames"}, {"config_name": "notes"}],
    }
