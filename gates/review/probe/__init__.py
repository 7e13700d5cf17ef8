"""The probe: which changes would no test notice?"""
