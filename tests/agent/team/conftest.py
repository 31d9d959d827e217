from tests.databases import database_url, postgres  # noqa: F401
