"""E-mail, Slack and the rest, through Apprise."""

import logging
import threading

from xuanpin.alerts.channels import Channel
from xuanpin.alerts.message import Message
from xuanpin.alerts.senders.http import Caller
from xuanpin_contracts.base import remark
from xuanpin_contracts.live import Fault, is_loopback

# Other services have hosts of their own, whatever the address says.
_GO_WHERE_ADDRESSED = ("mailto", "json", "xml", "form")
_loading = threading.Lock()

# These log the addresses that they call. The outcome of each delivery is recorded in any case.
for _name in ("apprise", "urllib3.connection", "urllib3.connectionpool", "urllib3.poolmanager"):
    logging.getLogger(_name).disabled = True


def send(caller: Caller, channel: Channel, message: Message, keyword: str) -> None:
    """Apprise does not tell a refusal from an outage, so both are tried again."""
    with _loading:  # It finds its plugins on first use, which is slow and imports them all.
        from apprise import Apprise, AppriseAsset, NotifyFormat

        # Without these, a message would name Apprise and load its pictures from GitHub.
        asset = AppriseAsset(
            app_id="xuanpin", app_desc="xuanpin", image_url_mask="", image_url_logo="", async_mode=False
        )
        service = Apprise.instantiate(channel.url.get_secret_value(), asset=asset)
    if service is None:
        raise Fault(remark("alert_error.apprise_address"))
    host = getattr(service, "smtp_host", service.host)
    if caller.http.settings.offline and not (service.protocol in _GO_WHERE_ADDRESSED and is_loopback(host)):
        raise Fault(remark("source.offline"), "later")
    service.socket_connect_timeout = service.socket_read_timeout = caller.seconds
    # Declared as text, it is escaped for a service that reads HTML or Markdown.
    body, title = message.body() + message.ending(), message.heading(keyword)
    if not Apprise(service, asset=asset).notify(body=body, title=title, body_format=NotifyFormat.TEXT):
        raise Fault(remark("alert_error.apprise"), "later")
