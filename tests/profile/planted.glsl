float curve(float x)
{
    return ((x * 0.5 + 1.5) * x + 2.5) * x + 3.5; // included
}
