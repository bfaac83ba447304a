import pytest

from tests.support.chats import chat


@pytest.fixture
def url(endpoint):
    """The address of the made-up chatbot and its reader."""
    endpoint.behave = chat
    return endpoint.url
