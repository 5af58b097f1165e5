"""scope → exposure → hybrid ranking and graph → confidence and freshness → budget → block"""
