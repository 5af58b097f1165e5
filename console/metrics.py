from console.middleware import Handler


def measure(get_response: Handler) -> Handler:
    return get_response
