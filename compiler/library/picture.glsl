// The pixels of a board's screen.

// Red and blue are far enough apart to share each multiplication.
const uint RED_AND_BLUE = 0xff00ff, GREEN = 0xff00;

// From BGRA. For every byte, these products round as 31 / 255 and 63 / 255 do.
uint to_565(uint colour)
{
    uint ends = (colour & RED_AND_BLUE) * 249 + 1014 * 0x10001;
    uint middle = (colour & GREEN) * 253 + (505 << 8);
    return ends >> 16 & 0xf800 | middle >> 13 & 0x7e0 | ends >> 11 & 0x1f;
}
