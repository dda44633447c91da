"""Whether text can be read on a colour, by the contrast ratio of the Web Content Accessibility Guidelines."""

Rgb = tuple[int, int, int]

READABLE, LEGIBLE = 4.5, 3.0  # the least for any text, and for large text


def parse_color(text: str) -> Rgb:
    """From #rrggbb or #rgb."""
    red, green, blue = bytes.fromhex(text[1:] if len(text) == 7 else "".join(2 * digit for digit in text[1:]))
    return red, green, blue


def contrast(one: Rgb, other: Rgb) -> float:
    """From 1, for the same colour, to 21."""
    dark, light = sorted(map(_luminance, (one, other)))
    return (light + 0.05) / (dark + 0.05)


def is_dark(color: Rgb) -> bool:
    return contrast(color, (255, 255, 255)) > contrast(color, (0, 0, 0))


def readable(color: Rgb, background: Rgb, ratio: float = READABLE) -> Rgb:
    """`color`, made as much lighter or darker as it must be."""
    extreme = 255 if is_dark(background) else 0
    for step in range(21):
        red, green, blue = (round(level + (extreme - level) * step / 20) for level in color)
        if contrast((red, green, blue), background) >= ratio:
            break
    return red, green, blue


def _luminance(color: Rgb) -> float:
    linear = (c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in (level / 255 for level in color))
    return float(sum(weight * level for weight, level in zip((0.2126, 0.7152, 0.0722), linear, strict=True)))
