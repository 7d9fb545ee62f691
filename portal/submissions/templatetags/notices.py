from django import template

from portal.accounts.models import User
from portal.submissions.notices.delivery import unread

register = template.Library()


@register.simple_tag
def unread_notices(user: User) -> int:
    return unread(user).count()
