"""Fit the NGG to the aerobic Naegleria library, and forecast from it."""

import arviz as az
import pymc as pm

import pymc_gibbs_pk as gpk


def main() -> None:
    genes = gpk.datasets.naegleria("aerobic")
    with pm.Model() as model:
        prior = gpk.NGG(
            alpha=pm.Beta("alpha", 2, 2),
            delta=pm.LogNormal("delta", 0, 2),
            gamma=pm.LogNormal("gamma", 0, 2),
        )
        gpk.BlockSizes("genes", prior, observed=genes)
        pm.Deterministic("beta", prior.beta)
        pm.Deterministic("p_new", prior.discovery_probability(genes.n, genes.k))
        idata = pm.sample(chains=4, target_accept=0.95, random_seed=1)

    print(az.summary(idata, var_names=["alpha", "beta", "p_new"], round_to=3).to_string())
    print("divergences:", int(idata["sample_stats"]["diverging"].sum()))
    new = gpk.SpeciesFit(idata, "genes", model).new_species(1000, random_seed=1)
    low, median, high = new.quantile([0.025, 0.5, 0.975]).values
    print(f"new genes in 1,000 more reads: {median:.0f} (95% interval {low:.0f} to {high:.0f})")


if __name__ == "__main__":
    main()
