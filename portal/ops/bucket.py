"""Books in an S3 bucket. Only the portal reads them, and no page links to them."""

from functools import cached_property
from typing import Any
from urllib.parse import urlsplit

from boto3.s3.transfer import TransferConfig
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError
from storages.backends.s3 import S3Storage


class Bucket(S3Storage):  # type: ignore[misc]
    def __init__(self, **options: Any) -> None:
        config = Config(
            signature_version="s3v4",
            s3={"addressing_style": "path" if options["endpoint_url"] else "auto"},
            # Short timeouts, because a person is waiting for the upload.
            connect_timeout=3,
            read_timeout=15,
            retries={"mode": "standard", "total_max_attempts": 2},
            max_pool_connections=32,
            # Several S3 servers reject the checksums that boto3 would add.
            request_checksum_calculation="when_required",
            response_checksum_validation="when_required",
        )
        given = {name: value for name, value in options.items() if value is not None}
        # AWS_SESSION_TOKEN belongs to the AWS_ keys, and is only for AWS to see.
        host = urlsplit(given.get("endpoint_url", "https://s3.amazonaws.com")).hostname or ""
        if "access_key" in given or not host.endswith((".amazonaws.com", ".amazonaws.com.cn")):
            given["security_token"] = None
        super().__init__(
            client_config=config,
            transfer_config=TransferConfig(use_threads=False),
            file_overwrite=False,
            max_memory_size=8 * 1024 * 1024,  # a larger download goes to a temporary file
            **given,
        )

    @cached_property
    def connection(self) -> Any:
        """Shared by all threads. Otherwise each thread's first upload would be slow."""
        return super().connection

    def is_public(self, name: str) -> bool:
        """Whether a stranger with no key can read this file."""
        try:
            self.unsigned_connection.meta.client.head_object(Bucket=self.bucket_name, Key=name)
        except (BotoCoreError, ClientError):
            return False
        return True
