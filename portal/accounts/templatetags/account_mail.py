from django import template

from portal.accounts.mail import outbox

register = template.Library()
register.simple_tag(outbox.last_mail)
