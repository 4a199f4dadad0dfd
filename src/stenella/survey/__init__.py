"""What recordings hold, from their headers: recorders, sites, deployments and duty cycles."""
