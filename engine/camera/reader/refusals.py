"""The same words for the same failure, whether FFmpeg or httpx met it."""

from engine.camera.interface import CameraError


def refusal(status: int) -> CameraError:
    if status == 401:
        return CameraError("The camera refused the login. Check the user and password in `source`.", "setup")
    if status == 403:
        return CameraError(
            "The camera refused access (403). Check its login, or whether the link has expired."
        )
    if status == 404:
        return CameraError(
            "There is no stream at that address (404). Check the path, and that the camera is on."
        )
    return CameraError(f"The camera answered with error {status}. Check it, or restart it.")


def unreachable(why: str) -> CameraError:
    return CameraError(
        f"The camera cannot be read ({why}). Check that it is on, and the address in `source`."
    )


def ended() -> CameraError:
    return CameraError(
        "The address shows a recording, not a live stream. Give a live one as `source`, or use `replay`.",
        "ended",
    )
