"""What a sentence claims, and how two claims relate. By words alone, and in English."""
