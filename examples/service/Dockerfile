# NOT RUN. compose.yaml builds this from the top of the checkout.
FROM python:3.12-slim
RUN apt-get update && apt-get install --yes --no-install-recommends git \
    && rm -rf /var/lib/apt/lists/*
COPY pyproject.toml README.md LICENSE /checkout/
COPY src /checkout/src
RUN pip install --no-cache-dir '/checkout[serve]' \
    && useradd --create-home refl && install -d -o refl /store
USER refl
# This names the commits. A receipt names the key that approved.
RUN git config --global user.name refl && git config --global user.email refl@example.invalid
ENTRYPOINT ["refl"]
