/* Nothing unwinds through the shared library, and the tables for it are a tenth of its size. */
SECTIONS { /DISCARD/ : { *(.eh_frame) } } INSERT AFTER .text;
