object Colour extends Enumeration { val Red, Green = Value }
