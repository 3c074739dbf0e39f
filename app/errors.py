"""Every failure that the service explains to a caller or an operator.

SynthesisError
├── StartupError      the configuration cannot work
├── InvalidRequest    422, with the place of each fault
├── TooLarge          413
├── Unauthorized      401
├── Forbidden         403
├── NotFound          404
├── Conflict          409
├── TooManyRequests   429
├── Unavailable       503
└── JobFailed         the job was accepted, and ends as `failed`
    └── ModelError    see app.llm
"""

from pydantic import BaseModel


class SynthesisError(Exception):
    status = 500
    code = "internal_error"

    def __init__(self, detail: str, *, code: str | None = None) -> None:
        super().__init__(detail)
        self.detail = detail
        if code is not None:
            self.code = code


class StartupError(SynthesisError):
    code = "bad_configuration"


class InvalidRequest(SynthesisError):
    status = 422
    code = "invalid_request"

    def __init__(
        self,
        detail: str,
        *,
        code: str | None = None,
        pointer: str = "",
        faults: list[tuple[str, str]] | None = None,
    ) -> None:
        super().__init__(detail, code=code)
        self.faults = faults or [(pointer, detail)]  # (JSON pointer, what is wrong there)


class TooLarge(SynthesisError):
    status = 413
    code = "too_large"


class Unauthorized(SynthesisError):
    status = 401
    code = "unauthorized"


class Forbidden(SynthesisError):
    status = 403
    code = "forbidden"


class NotFound(SynthesisError):
    status = 404
    code = "not_found"


class Conflict(SynthesisError):
    status = 409
    code = "conflict"


class TooManyRequests(SynthesisError):
    status = 429
    code = "rate_limited"

    def __init__(self, detail: str, *, retry_after: int, code: str | None = None) -> None:
        super().__init__(detail, code=code)
        self.retry_after = retry_after


class Unavailable(SynthesisError):
    status = 503
    code = "unavailable"


class JobFailed(SynthesisError):
    code = "job_failed"

    def __init__(
        self,
        detail: str,
        *,
        code: str | None = None,
        retryable: bool = False,
        result: BaseModel | None = None,
    ) -> None:
        super().__init__(detail, code=code)
        self.retryable = retryable
        self.result = result  # the best attempt, where a failed job still has one
