"""The isolated signer: a soft core that alone reaches the signing core. See docs/isolated.md."""
