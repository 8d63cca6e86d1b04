"""Class bytes to checksums and references. The only home of JPype and ASM."""
