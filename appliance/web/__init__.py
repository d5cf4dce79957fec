"""The web page. Only `server` imports aiohttp, so the daemon can be ready before it loads."""
