"""Which distribution provides a module, and which modules come with the language."""

import re

# The usual distribution first, then others that provide the same module.
_DISTRIBUTIONS = {
    "Bio": "biopython",
    "Crypto": "pycryptodome pycrypto",
    "Cryptodome": "pycryptodomex",
    "Levenshtein": "levenshtein python-levenshtein",
    "MySQLdb": "mysqlclient",
    "OpenGL": "pyopengl",
    "OpenSSL": "pyopenssl",
    "PIL": "pillow",
    "absl": "absl-py",
    "attr": "attrs",
    "bs4": "beautifulsoup4",
    "cairo": "pycairo",
    "camelot": "camelot-py",
    "cv2": "opencv-python opencv-python-headless opencv-contrib-python",
    "dateutil": "python-dateutil",
    "discord": "discord-py",
    "dns": "dnspython",
    "docx": "python-docx",
    "dotenv": "python-dotenv",
    "faiss": "faiss-cpu faiss-gpu",
    "ffmpeg": "ffmpeg-python",
    "fitz": "pymupdf",
    "frontmatter": "python-frontmatter",
    "gi": "pygobject",
    "git": "gitpython",
    "github": "pygithub",
    "gitlab": "python-gitlab",
    "google.api_core": "google-api-core",
    "google.auth": "google-auth",
    "google.genai": "google-genai",
    "google.generativeai": "google-generativeai",
    "google.oauth2": "google-auth",
    "google.protobuf": "protobuf",
    "googleapiclient": "google-api-python-client",
    "grpc": "grpcio",
    "imblearn": "imbalanced-learn",
    "jose": "python-jose",
    "jwt": "pyjwt",
    "kafka": "kafka-python",
    "ldap": "python-ldap",
    "magic": "python-magic",
    "markdown_it": "markdown-it-py",
    "mpl_toolkits": "matplotlib",
    "multipart": "python-multipart",
    "mysql": "mysql-connector-python",
    "nacl": "pynacl",
    "odf": "odfpy",
    "omero": "omero-py",
    "opentelemetry": "opentelemetry-api",
    "osgeo": "gdal",
    "paho": "paho-mqtt",
    "pdfminer": "pdfminer-six",
    "pkg_resources": "setuptools",
    "pptx": "python-pptx",
    "psycopg2": "psycopg2 psycopg2-binary",
    "pylab": "matplotlib",
    "pythoncom": "pywin32",
    "pywt": "pywavelets",
    "rdkit": "rdkit rdkit-pypi",
    "ruamel": "ruamel-yaml",
    "scvi": "scvi-tools",
    "serial": "pyserial",
    "skbio": "scikit-bio",
    "skimage": "scikit-image",
    "sklearn": "scikit-learn",
    "skopt": "scikit-optimize",
    "sksurv": "scikit-survival",
    "slugify": "python-slugify",
    "snowflake": "snowflake-connector-python",
    "socketio": "python-socketio",
    "socks": "pysocks",
    "speech_recognition": "speechrecognition",
    "tdc": "pytdc",
    "telegram": "python-telegram-bot",
    "umap": "umap-learn",
    "usb": "pyusb",
    "websocket": "websocket-client",
    "whisper": "openai-whisper",
    "win32api": "pywin32",
    "win32com": "pywin32",
    "wx": "wxpython",
    "yaml": "pyyaml",
    "zmq": "pyzmq",
}
# Shared by many distributions, each named after the first parts of its module.
_NAMESPACES = {"google.cloud": 3, "azure.storage": 3, "azure.ai": 3, "azure": 2, "google": 2}

# In the standard library of some Python 3, though perhaps not of the one that runs refl.
OTHER_PYTHONS = frozenset(
    re.findall(
        r"\w+",
        """aifc annotationlib asynchat asyncore audioop cgi cgitb chunk compression crypt
        distutils imghdr imp lib2to3 mailcap msilib nis nntplib ossaudiodev pipes smtpd
        sndhdr spwd sunau telnetlib uu xdrlib""",
    )
)
NODE_MODULES = frozenset(
    re.findall(
        r"\w+",
        """assert async_hooks buffer bun child_process cluster console constants crypto dgram
        diagnostics_channel dns domain events fs http http2 https inspector module net os
        path perf_hooks process punycode querystring readline repl stream string_decoder sys
        timers tls trace_events tty url util v8 vm wasi worker_threads zlib""",
    )
)


def distributions_of(module: str) -> list[str]:
    parts = [part for part in module.split(".") if part]
    for start in (".".join(parts[:2]), parts[0]):
        if start in _DISTRIBUTIONS:
            return _DISTRIBUTIONS[start].split()
        if start in _NAMESPACES:
            return ["-".join(parts[: _NAMESPACES[start]])]
    return [parts[0]]
