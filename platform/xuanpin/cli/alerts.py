"""`alerts`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

import typer

from xuanpin.cli.app import AsJson, app
from xuanpin.cli.terminal import Terminal, terminal
from xuanpin_contracts.base import remark
from xuanpin_contracts.errors import BadInput

if TYPE_CHECKING:
    from xuanpin.alerts.service import Alert, ChannelState


@app.command()
def alerts(
    test: Annotated[bool, typer.Option("--test")] = False,
    send: Annotated[bool, typer.Option("--send")] = False,
    resend: Annotated[str | None, typer.Option(metavar="ID")] = None,
    remove: Annotated[str | None, typer.Option(metavar="CHANNEL")] = None,
    limit: Annotated[int, typer.Option(metavar="N", min=0, max=10_000)] = 20,
    as_json: AsJson = False,
) -> None:
    with terminal() as term:
        from xuanpin.alerts import service as status
        from xuanpin.infra.standby import on_standby

        if (test or send) and not status.channel_states(term.ctx):
            raise BadInput("cli.no_channel")
        if on_standby(term.ctx) and not send:
            term.warn(remark("standby.notice"))
        if remove:
            status.remove_bot(term.ctx, remove)
        resent = status.resend(term.ctx, resend) if resend else {}
        tested = status.send_test(term.ctx) if test else {}
        if send and (waiting := sum(state.waiting for state in status.channel_states(term.ctx))):
            term.tell("cli.sending_alerts", waiting=waiting)
        sent = status.send_waiting(term.ctx, patient=True) if send else {}
        for name, failure in (*resent.items(), *tested.items(), *sent.items()):
            if failure:
                term.fail(failure, name)
        states, record = status.channel_states(term.ctx), status.record(term.ctx, limit)
        (_print_json if as_json else _print)(term, states, record)


def _print(term: Terminal, states: Sequence["ChannelState"], record: Sequence["Alert"]) -> None:
    if not states:
        term.say("cli.no_channel")
    for state in states:
        term.say("cli.channel", name=state.name, last=state.last_sent_at, waiting=state.waiting)
        if state.last_error:
            term.say("cli.channel_failure", last_error=state.last_error)
    if record:
        term.out.print()
    for alert in record:
        term.say("cli.alert", at=alert.queued_at, channel=alert.channel, status=alert.status, title=alert.message.title)
        if alert.error:
            term.say("cli.alert_failure", attempts=alert.attempts, cause=alert.error)
        if alert.status == "failed" and alert.message.event != "test":
            term.say("cli.resend_with", id=alert.message.id)


def _print_json(term: Terminal, states: Sequence["ChannelState"], record: Sequence["Alert"]) -> None:

    words = term.words
    channels = [dict(state, last_error=state.last_error and term.words(state.last_error)) for state in states]
    rows = [
        {"id": alert.message.id, "type": alert.message.event, "text": alert.message.text()}
        | alert.model_dump(exclude={"message"})
        | {"error": alert.error and words(alert.error)}
        for alert in record
    ]
    term.json({"channels": channels, "alerts": rows})
