"""How do entries compare, and who may see them?"""
