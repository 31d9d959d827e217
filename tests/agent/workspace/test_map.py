from itertools import pairwise

from agent.workspace.topic_map import BACKGROUND, topic_map


def test_topics_are_established_current_or_unknown_with_their_evidence(desk):
    first = desk.case.in_hand.topic
    desk.say("The rent is going up. {firm change} The lease ends soon. {firm fact}")
    tiles = {tile.name: (tile.state, tile.evidence) for tile in topic_map(desk.scene()).topics}
    assert tiles.pop(BACKGROUND) == (None, 1)
    assert tiles.pop(first) == ("established", 2)
    assert tiles.pop(desk.case.in_hand.topic) == ("current", 0)
    assert set(tiles.values()) == {("unknown", 0)}


def test_a_small_case_is_drawn_whole_and_a_large_one_by_topic(desk):
    whole = topic_map(desk.scene())
    assert whole.chosen is None
    assert {box.id for box in whole.drawing.boxes} == set(desk.case.nodes)

    desk.finish("It is settled as point #. {firm fact} So is item #. {firm fact}")
    assert topic_map(desk.scene()).chosen is not None
    (cost,) = (question for question in desk.case.questions.values() if question.topic == "Cost")
    assert [box.id for box in topic_map(desk.scene(topic="Cost")).drawing.boxes] == [cost.id, *cost.answers]


def test_boxes_never_overlap_or_leave_the_drawing(desk):
    desk.say(f"{'W' * 300}. {{firm fact}} {'倉庫' * 90}。 {{hedged fact}} {'A long tale ' * 60}. {{firm fact}}")
    drawing = topic_map(desk.scene()).drawing
    assert all(above.y + above.height < below.y for above, below in pairwise(drawing.boxes))
    assert all(box.right <= drawing.width and box.y + box.height <= drawing.height for box in drawing.boxes)


def test_a_link_to_another_topic_brings_its_far_end_into_the_drawing(desk):
    desk.reader.relations[("It is 40k.", "It is 60k.")] = "contradicts"
    topic = desk.case.in_hand.topic
    desk.say("It is 40k. {firm figure}")
    other = desk.answer("What does the lease say?", "It is 60k. {firm figure}").findings[0].id
    drawing = topic_map(desk.scene(topic=topic)).drawing
    assert (drawing.boxes[-1].id, drawing.boxes[-1].caption) == (other, "Said firmly · another topic")
    assert [arc.says.verb for arc in drawing.arcs] == ["conflicts with"]
