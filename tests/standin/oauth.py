"""Lichess's OAuth with PKCE. `OAuth(standin)` adds it; its `user` is who approves, and None declines."""

import base64
import hashlib
import secrets

from aiohttp import web
from yarl import URL


class OAuth:
    def __init__(self, standin, user="Ann"):
        self.standin, self.user = standin, user
        self._codes = {}
        routes = [web.get("/oauth", self._authorise), web.post("/api/token", self._grant)]
        routes.append(web.delete("/api/token", self._revoke))
        standin.app.add_routes(routes)

    async def _authorise(self, request):
        query = request.query
        if (
            (query.get("response_type"), query.get("code_challenge_method")) != ("code", "S256")
            or not (query.get("client_id") and query.get("code_challenge"))
            or URL(query.get("redirect_uri", "")).scheme not in ("http", "https")
        ):
            raise web.HTTPBadRequest(text="Bad authorization request")
        answer = {"error": "access_denied"}
        if self.user:
            answer = {"code": f"liu_{secrets.token_hex(16)}"}
            self._codes[answer["code"]] = (self.user, dict(query))
        raise web.HTTPFound(URL(query["redirect_uri"]).update_query(answer | {"state": query.get("state", "")}))

    async def _grant(self, request):
        form = await request.post()
        user, asked = self._codes.pop(form.get("code"), (None, {}))
        verifier = form.get("code_verifier", "")
        challenge = base64.urlsafe_b64encode(hashlib.sha256(verifier.encode()).digest()).decode().rstrip("=")
        if (
            form.get("grant_type") != "authorization_code"
            or len(verifier) < 43
            or challenge != asked.get("code_challenge")
            or any(form.get(name) != asked[name] for name in ("redirect_uri", "client_id"))
        ):
            return web.json_response({"error": "invalid_grant", "error_description": "no match"}, status=400)
        token = f"lio_{secrets.token_hex(16)}"
        self.standin.add_account(user, token=token)
        return web.json_response({"token_type": "Bearer", "access_token": token, "expires_in": 31536000})

    async def _revoke(self, request):
        self.standin.account_of(request)
        del self.standin.tokens[request.headers["Authorization"].removeprefix("Bearer ")]
        return web.Response(status=204)
