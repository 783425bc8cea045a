"""What a call cost, in US dollars."""

from collections.abc import Mapping
from decimal import Decimal

from engine.models.profile import profile_of
from engine.models.settings import ProviderSettings


def cost_of(
    name: str, input_tokens: int | None, output_tokens: int | None, providers: Mapping[str, ProviderSettings]
) -> Decimal | None:
    """Uses the owner's price, else the list price that genai-prices ships with. None when unknown."""
    profile = profile_of(name, providers)
    if profile.free and profile.price is None:
        return Decimal(0)
    if input_tokens is None or output_tokens is None:
        return None
    if profile.price is not None:
        return (input_tokens * profile.price.input + output_tokens * profile.price.output) / 1_000_000

    import genai_prices  # slow to import

    usage = genai_prices.Usage(input_tokens=input_tokens, output_tokens=output_tokens)
    try:
        return genai_prices.calc_price(usage, profile.model, provider_id=profile.provider).total_price
    except LookupError:
        return None
