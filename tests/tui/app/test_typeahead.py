"""Keys that arrive together act as if they had been typed one by one."""

from driving import drive

from audit_core.history import History


def test_keys_that_arrive_in_one_packet_act_in_order(ready, history):
    async def scenario(user):
        await user.type("4ymno, not yet\rp3")
        assert "2 of 13 questions answered" in user.reads()
        await user.press("ctrl+p")
        await user.type("run the\r")
        assert "FLAGGED" in user.sees()
        await user.type("4mhalf a n")
        await user.press("ctrl+q")

    drive(scenario, history, ready)
    answers = [answer[2:4] for answer in History(history).latest().answers]
    assert answers == [("yes", "no, not yet"), ("partly", ""), ("", "half a n")]


def test_enter_in_the_palette_takes_the_result_of_the_whole_search(ready, history):
    async def scenario(user):
        await user.type("\x10go to history\r")
        assert user.app.place() == "history/audits"
        await user.type("\x10no such command\r")
        assert user.app.screen is not user.app.main and "Go to Data" not in user.sees()
        await user.press("escape")
        assert user.app.place() == "history/audits"

    drive(scenario, history, ready)
